package limits

const (
	// SkillFiles and SkillBytes bound one skill. They are what the protocol asks every host to take.
	SkillFiles = 512
	SkillBytes = 16 << 20
	// SkillNameRunes and SkillDescriptionRunes are the Agent Skills format's own limits.
	SkillNameRunes        = 64
	SkillDescriptionRunes = 1024
	// Skills bounds a workspace's skills, each of which is described in every request.
	Skills = 100
	// AgentsBytes bounds an AGENTS.md, which goes whole into every request.
	AgentsBytes = 64 << 10
	// Notes and NoteRunes bound a workspace's notes, which go into every request too.
	Notes     = 100
	NoteRunes = 300
)
