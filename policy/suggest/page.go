package suggest

import (
	"slices"

	"assent/policy"
)

// worksInPage recognises what a person does in an open page with the mouse, the keyboard and their eyes.
// Code, files, other tabs and what the browser stores all reach further than the page.
func (t *tool) worksInPage(class policy.Class) bool {
	const (
		gestures = "click dblclick type fill press key hover drag select check uncheck scroll swipe tap mouse dialog resize emulate " +
			"back forward reload snapshot screenshot wait find text html console"
		beyond = "tab pages upload download file cookie storage clipboard network request evaluate script code install"
	)
	reachesOut := slices.ContainsFunc(t.params, func(p *param) bool { return p.isSite() || (t.isPath(p) && !t.isSavePath(p)) })
	return t.Browser && class != policy.Administrative && t.name.has(gestures) &&
		!t.name.has(beyond) && !t.name.says("select page") && !reachesOut
}
