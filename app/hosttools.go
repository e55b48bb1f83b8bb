package app

import "assent/mcphost/hosttool"

// hostTools are the tools with which a model acts on Assent itself.
func (s *Service) hostTools() []hosttool.Tool {
	return []hosttool.Tool{s.scheduleTool(), s.readSkillTool(), s.rememberTool()}
}
