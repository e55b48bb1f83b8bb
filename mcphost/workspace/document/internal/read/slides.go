package read

import (
	"cmp"
	"fmt"

	"assent/mcphost/workspace/document/internal/wire"
)

func (a *archive) readSlides(main string, root *node, out *output) {
	out.Note = markdownNote
	links := a.links(main)
	parts := links.byID()
	authors := index(a.optional(links.kind("commentAuthors")), "cmAuthor", "id")
	for author := range a.optional(links.kind("authors")).each("author") {
		authors[author.attr("id")] = author
	}
	for entry := range root.child("sldIdLst").each("sldId") {
		part := parts[entry.relation()]
		slide, own := a.tree(part), a.links(part)
		d := drawings{a, out, own.byID()}
		out.startSlide(slide.attr("show") != "" && !isTrue(slide.attr("show")))
		out.paragraph(d.shapes(slide.child("cSld", "spTree")).String())
		for _, shape := range a.optional(own.kind("notesSlide")).find("sp") {
			if shape.first("ph").attr("type") == "body" {
				out.speakerNotes(drawings{archive: a, out: out}.paragraphs(shape.child("txBody"), false))
			}
		}
		comments := a.optional(own.kind("comments"))
		for _, c := range append(comments.find("cm"), comments.find("reply")...) {
			out.paragraph(comment(authors[c.attr("authorId")].attr("name"), cmp.Or(c.child("text").text(), d.paragraphs(c.child("txBody"), false))))
		}
	}
}

func (o *output) startSlide(hidden bool) {
	heading := fmt.Sprint("Slide ", len(o.Parts)+1)
	if hidden {
		heading += ", hidden"
	}
	o.start(wire.Slide, "", heading)
}

func (o *output) speakerNotes(text string) {
	if text != "" {
		o.paragraph("[Speaker's notes]\n" + text)
	}
}

func (d drawings) shapes(group *node) (all blocks) {
	for shape := range group.each("") {
		switch shape.name {
		case "sp":
			placeholder := shape.child("nvSpPr", "nvPr", "ph")
			switch role := placeholder.attr("type"); role {
			case "sldNum":
			case "title", "ctrTitle":
				if title := oneLine(d.paragraphs(shape.child("txBody"), false)); title != "" {
					all.add(heading(1, title))
				}
			default:
				all.add(d.paragraphs(shape.child("txBody"), placeholder != nil && (role == "" || role == "body")))
			}
		case "pic":
			all.add(d.out.picture(shape.first("cNvPr").attr("descr")))
		case "graphicFrame":
			all.add(d.graphic(shape.first("graphicData")))
		case "grpSp", "AlternateContent", "Choice":
			all = append(all, d.shapes(shape)...)
		}
	}
	return all
}
