package catalog

import (
	"slices"

	"assent/policy/limits"
	"assent/policy/suggest"
)

// OpinionRequest is one message that asks a model for its second opinion.
type OpinionRequest struct {
	Text string
	// Tools are the names of the tools in it. The first has the number 1.
	Tools []string
}

// OpinionRequests returns the messages that ask about the tools which have no opinion yet, up to [limits.OpinionTools].
// Mask is applied to each text before it is cut.
func (d *Draft) OpinionRequests(mask func(string) string) []OpinionRequest {
	var requests []OpinionRequest
	items, count := d.places(), 0
	for _, line := range d.Review.Tools {
		i, usable := items[Key{KindTool, line.Name}]
		if !usable || line.Opinion != nil {
			continue
		}
		if count++; count > limits.OpinionTools {
			break
		}
		if len(requests) == 0 || len(requests[len(requests)-1].Text) >= limits.OpinionRequestBytes {
			requests = append(requests, OpinionRequest{})
		}
		request, def := &requests[len(requests)-1], d.pin.Items[i].Definition()
		request.Tools = append(request.Tools, line.Name)
		tool := suggest.Tool{Name: mask(def.Name), Description: mask(def.Description), Schema: []byte(mask(string(def.InputSchema)))}
		request.Text += suggest.OpinionLine(len(request.Tools), tool)
	}
	return requests
}

// WithOpinions returns the draft with a model's reply to a request. The definitions can sway the model, so an
// opinion only ever raises a class. It is merely shown where it is lower, or where the user chose the class before.
func (d *Draft) WithOpinions(request OpinionRequest, reply string) *Draft {
	next := *d
	next.Review.Tools, next.pin.Items = slices.Clone(d.Review.Tools), slices.Clone(d.pin.Items)
	items, opinions := d.places(), suggest.ReadOpinions(reply)
	for i := range next.Review.Tools {
		line := &next.Review.Tools[i]
		place := slices.Index(request.Tools, line.Name)
		opinion, answered := opinions[place+1]
		if place < 0 || !answered {
			continue
		}
		line.Opinion = &Opinion{Opinion: opinion}
		if opinion.Class.Above(line.Class) && line.Class == line.Suggested {
			line.Opinion.RaisedFrom = line.Class
			line.Traits = line.WithClass(opinion.Class)
			line.Suggested, line.Reason = opinion.Class, "Your model's second opinion raised its class."
			item := &next.pin.Items[items[Key{KindTool, line.Name}]]
			item.Choice, item.Suggested, item.Reason = line.Choice, line.Suggested, line.Reason
		}
	}
	return &next
}
