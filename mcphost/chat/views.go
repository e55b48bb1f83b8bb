package chat

import "assent/mcphost/memory"

// Memory returns what a conversation has seen and agreed to, for a request that one of its views makes.
func (c *Chat) Memory(conversation string) *memory.Memory { return c.storedMemory(conversation) }
