package chat

// HasQueued reports whether a message waits for a running turn.
func (c *Chat) HasQueued(conversation string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.running[conversation].queue.waiting()
}
