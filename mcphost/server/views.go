package server

import (
	"context"

	"assent/mcphost/views"
	"assent/policy/limits"
	"assent/policy/problem"
)

// ReadView reads a view, in the session with that epoch. Only the gate may use it.
func (c *Conn) ReadView(ctx context.Context, epoch uint64, uri string) (views.Page, error) {
	answer, _, err := c.ReadResource(ctx, Request{Name: uri, Epoch: epoch, Total: limits.ViewReadTime})
	if err != nil {
		return views.Page{}, problem.New(seeLog, "The view could not be read. %s", limits.Clip(problem.Of(err).Cause, causeBytes))
	}
	page, err := views.Read(uri, answer)
	if err != nil {
		return page, problem.Masked(err, c.log.mask)
	}
	return page, nil
}

// causeBytes bounds the server's own words about a view that it cannot give.
const causeBytes = 300

// listViews reads the views that an inventory's tools name. One that the server gets wrong costs only that view.
func (c *Conn) listViews(ctx context.Context, inventory Inventory) (listed []views.Listed) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.startTime(), errSlowStart)
	defer cancel()
	for i, uri := range views.URIs(inventory.Tools) {
		view := views.Listed{URI: uri, Err: problem.New("", "The server has more than %d views.", limits.ViewsPerServer)}
		if i < limits.ViewsPerServer {
			page, err := c.ReadView(ctx, inventory.Epoch, uri)
			view.Summary, view.Err = page.Summary, err
		}
		listed = append(listed, view)
	}
	return listed
}
