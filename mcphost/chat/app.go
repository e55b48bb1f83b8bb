package chat

import (
	"errors"

	"assent/mcphost/result"
	"assent/policy/problem"
	"assent/store"
)

// Another app's conversation has calls and no messages, so its transcript is its results. Any process can add to those.

func errAnotherApp(app string) error {
	return problem.New("Go on there, or start a new conversation.", "This conversation belongs to %s.", app)
}

// callsPage is [Chat.page] for another app's conversation. A call's place among the results stands for its Seq.
func (c *Chat) callsPage(conversation string, before int64, limit int) (Page, error) {
	ids, err := c.store.ResultIDs(conversation)
	if before > 0 {
		ids = ids[:min(int(before-1), len(ids))]
	}
	page, first := Page{Items: []Item{}}, 0
	if limit > 0 && len(ids) > limit {
		first = len(ids) - limit
		page.Earlier = int64(first + 1)
	}
	for i := first; i < len(ids) && err == nil; i++ {
		var r result.Result
		if r, err = c.shelf.Start(ids[i], func(result.Result) int { return 0 }); err == nil {
			page.Items = append(page.Items, callItem(r.Card, int64(i+1), ""))
		} else if errors.Is(err, store.ErrNotFound) { // Retention has just erased it.
			err = nil
		}
	}
	return page, err
}
