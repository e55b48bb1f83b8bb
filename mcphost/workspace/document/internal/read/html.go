package read

import (
	"io"
	"path"
	"regexp"

	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	tables "github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"assent/policy/problem"
)

// readHTML adds a page of a book or the body of a mail, as Markdown.
func readHTML(page string, out *output) error {
	c := converter.NewConverter(converter.WithEscapeMode(converter.EscapeModeDisabled), converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		tables.NewTablePlugin(tables.WithNewlineBehavior(tables.NewlineBehaviorPreserve),
			tables.WithCellPaddingBehavior(tables.CellPaddingBehaviorMinimal)),
	))
	render := func(tag string, write func(converter.Context, converter.Writer, *html.Node)) {
		c.Register.RendererFor(tag, converter.TagTypeInline, func(x converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
			write(x, w, n)
			return converter.RenderSuccess
		}, converter.PriorityEarly)
	}
	// Cells reach this only in a table that is used for layout, where they would otherwise run together.
	for tag, marks := range map[string][2]string{"sup": {"^(", ")"}, "sub": {"_(", ")"}, "td": {"", " "}, "th": {"", " "}} {
		render(tag, func(ctx converter.Context, w converter.Writer, n *html.Node) {
			_, _ = w.WriteString(marks[0])
			ctx.RenderChildNodes(ctx, w, n)
			_, _ = w.WriteString(marks[1])
		})
	}
	render("img", func(_ converter.Context, w converter.Writer, n *html.Node) {
		_, _ = w.WriteString(out.picture(dom.GetAttributeOr(n, "alt", "")))
	})
	text, err := c.ConvertString(page)
	if err != nil {
		return damaged(err)
	}
	out.paragraph(html.UnescapeString(text))
	return nil
}

// emptyRawElement matches what XHTML closes at once, and what an HTML parser would leave open over the rest of the page.
var emptyRawElement = regexp.MustCompile(`<(?:title|script|style|textarea|iframe)(?:\s[^<>]*)?/>`)

func (a *archive) readEPUB(out *output) error {
	out.Note = "This is the book's text as Markdown, without its layout."
	main := a.tree("META-INF/container.xml").first("rootfile").attr("full-path")
	book := a.tree(main)
	locked := map[string]bool{}
	for _, reference := range a.optional("META-INF/encryption.xml").find("CipherReference") {
		locked[a.resolve("", reference.attr("URI"))] = true
	}
	for _, field := range [][2]string{{"title", "Title: "}, {"creator", "Author: "}} {
		for n := range book.child("metadata").each(field[0]) {
			out.paragraph(field[1] + oneLine(n.text()))
		}
	}
	items := index(book.child("manifest"), "item", "id")
	for entry := range book.child("spine").each("itemref") {
		switch part := a.resolve(path.Dir(main), items[entry.attr("idref")].attr("href")); {
		case locked[part]:
			return problem.New("Read it in the program that it was bought for.", "it is a copy-protected book")
		case !a.has(part):
			out.miss("Some chapters are missing from the file.")
		default:
			a.load(part, func(r io.Reader) error {
				page, err := io.ReadAll(r)
				if err != nil {
					return damaged(err)
				}
				return readHTML(emptyRawElement.ReplaceAllString(string(page), ""), out)
			})
		}
	}
	return nil
}
