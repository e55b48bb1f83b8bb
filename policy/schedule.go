package policy

// InRunOf returns the rules that hold in a schedule's runs: its own, the workspace's blocks, and grants. What the
// workspace allows is left out, since the user agreed to that for work that they were there to watch.
// Given no schedule, it returns those of a run whose schedule has been removed.
func InRunOf(schedule string, rules []Rule) (own []Rule) {
	for _, r := range rules {
		if r.Schedule != "" && r.Schedule == schedule || r.Schedule == "" && (r.Block || r.Conversation != "") {
			r.Schedule = "" // Among these rules, it holds like any other.
			own = append(own, r)
		}
	}
	return own
}

// keepToSchedule makes the lasting allow rules that a scheduled run offers hold in that schedule's runs alone.
func keepToSchedule(schedule string, offers []RuleOffer) {
	for i := range offers {
		if o := &offers[i]; schedule != "" && o.Rule.Conversation == "" {
			o.Label, o.Rule.Schedule = o.Label+", in this schedule's runs", schedule
		}
	}
}
