package chat

import "slices"

// pageMessages is how many stored messages make a page.
const pageMessages = 150

// Transcript returns the page that ends before a Seq, or the last page for zero.
// The last page holds what a running turn has shown so far.
func (c *Chat) Transcript(conversation string, before int64) (Page, error) {
	if _, err := c.store.Conversation(conversation); err != nil {
		return Page{}, err
	}
	page, err := c.page(conversation, before, pageMessages)
	if err == nil {
		page.Usage, err = c.store.Usage(conversation)
	}
	return page, err
}

// page reads up to limit messages, or all for zero.
func (c *Chat) page(conversation string, before int64, limit int) (Page, error) {
	if stored, err := c.store.Conversation(conversation); err == nil && stored.App != "" {
		return c.callsPage(conversation, before, limit)
	}
	// What is live is read first: it may be stored by the time that the messages are, but not lost.
	live, running := c.live(conversation)
	messages, err := c.store.Messages(conversation, before, limit)
	if err != nil {
		return Page{}, err
	}
	page := Page{Items: []Item{}}
	if len(messages) > 1 && messages[0].Seq > 1 {
		if kind(messages[0].Role) == kindResults { // they belong with their calls, on the page before
			messages = messages[1:]
		}
		page.Earlier = messages[0].Seq
	}
	entries, err := decodeEntries(messages)
	if err != nil || len(entries) == 0 {
		return page, err
	}
	if last := entries[len(entries)-1]; before == 0 && !running && len(last.IDs) > 0 && c.abandoned(conversation) {
		results := c.recall(last)
		results.seq, results.turn = last.seq+1, last.turn
		entries = append(entries, &results)
	}
	versions, err := c.store.VersionCounts(conversation)
	if err != nil {
		return Page{}, err
	}
	for _, e := range entries {
		if e.Partial && before == 0 && len(live) > 0 && live[0].Key == key(e.seq) {
			continue // More of it has come since it was stored.
		}
		items := e.items()
		if count := versions[e.version().Original]; e.kind == kindUser && count > 0 {
			items[0].Version, items[0].Versions = e.Version+1, count
		}
		page.Items = append(page.Items, items...)
	}
	for _, item := range live {
		if before == 0 && !slices.ContainsFunc(page.Items, func(stored Item) bool { return stored.Key == item.Key }) {
			page.Items = append(page.Items, item)
		}
	}
	return page, nil
}

// abandoned reports whether no other process is running a conversation that this process is not running.
func (c *Chat) abandoned(conversation string) bool {
	unlock, err := c.store.LockConversation(conversation)
	if err == nil {
		unlock()
	}
	return err == nil
}

// live returns the unstored items of a conversation, and whether this process is running it.
func (c *Chat) live(conversation string) ([]Item, bool) {
	c.mu.Lock()
	f := c.running[conversation]
	c.mu.Unlock()
	if f == nil {
		return nil, false
	}
	return f.unstored(), true
}
