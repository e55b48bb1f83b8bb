package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"assent/policy"
)

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.Cached + v.Cached, u.Definitions + v.Definitions}
}

// AddUsage adds to the tokens that a turn has used. It is queued.
func (s *Store) AddUsage(conversation, turn string, u Usage) {
	at := time.Now().UnixMicro()
	s.enqueue(func(t *tx) {
		t.exec(`INSERT INTO usage SELECT id, ?, workspace, ?, ?, ?, ?, ? FROM conversations WHERE id = ?
			ON CONFLICT DO UPDATE SET input = input + excluded.input, output = output + excluded.output,
			cached = cached + excluded.cached, definitions = definitions + excluded.definitions`,
			turn, at, u.Input, u.Output, u.Cached, u.Definitions, conversation)
	})
}

// Usage returns the tokens that a conversation has used.
func (s *Store) Usage(conversation string) (u Usage, err error) {
	err = s.read(func(t *tx) {
		t.query(`SELECT sum(input), sum(output), sum(cached), sum(definitions) FROM usage WHERE conversation = ? GROUP BY conversation`,
			conversation).one(&u.Input, &u.Output, &u.Cached, &u.Definitions)
	})
	return u, err
}

// tally gathers the calls and tokens of a day or a tool.
type tally struct {
	counts CallStats
	times  []float64
	usage  Usage
}

func (y *tally) add(r *Record) {
	y.counts.Calls++
	if r.Asked {
		y.counts.Asked++
	}
	if r.Status == policy.Denied {
		y.counts.Denied++
	}
	if r.Status == policy.Failed || r.Status == policy.Invalid || r.Status == policy.Unknown {
		y.counts.Errors++
	}
	if r.RunMS > 0 {
		y.times = append(y.times, r.RunMS)
	}
}

func (y *tally) stats() CallStats {
	if slices.Sort(y.times); len(y.times) > 0 {
		rank := func(share float64) float64 { return y.times[int(math.Ceil(share*float64(len(y.times))))-1] }
		y.counts.MedianMS, y.counts.P95MS = rank(0.5), rank(0.95)
	}
	return y.counts
}

type tallies[K comparable] map[K]*tally

func (m tallies[K]) at(key K) *tally {
	if m[key] == nil {
		m[key] = &tally{}
	}
	return m[key]
}

// eachCall visits each call once. One that paused has a record for that and another for its end, of which only the last counts.
func (t *tx) eachCall(workspace string, since time.Time, visit func(*Record)) {
	first, _ := t.span(Filter{Since: since})
	// A conversation has one change set, which may grow while it waits.
	calls := t.query(`SELECT time, server, tool, asked, status, run_ms, conversation || iif(tool = ?, '', digest)
		FROM records WHERE seq >= ? AND time >= ? AND workspace = ? AND kind = 'call' ORDER BY seq`,
		policy.ApplyChanges, first, since.UnixMicro(), workspace)
	paused := map[[3]string]Record{}
	var r Record
	for same := ""; calls.next(instant{&r.Time}, &r.Server, &r.Tool, &r.Asked, (*string)(&r.Status), &r.RunMS, &same); {
		call := [3]string{r.Server, r.Tool, same}
		if earlier, ok := paused[call]; ok {
			r.Asked = r.Asked || earlier.Asked
			delete(paused, call)
		}
		if r.Status == policy.Waiting || r.Status == policy.Expired {
			paused[call] = r
		} else {
			visit(&r)
		}
	}
	for _, r := range paused {
		visit(&r)
	}
}

// Stats sums up a workspace from since on, or over all time if that is zero. Days
// come in order, without the idle ones, and tools with the most called first.
// A server or a tool that is not empty narrows the calls that the days count.
func (s *Store) Stats(workspace string, since time.Time, server, tool string) (Stats, error) {
	if err := s.index(); err != nil {
		return Stats{}, err
	}
	days, tools := tallies[string]{}, tallies[[2]string]{}
	err := s.longRead(func(t *tx) {
		t.eachCall(workspace, since, func(r *Record) {
			if cmp.Or(server, r.Server) == r.Server && cmp.Or(tool, r.Tool) == r.Tool {
				days.at(r.Time.Format(time.DateOnly)).add(r)
			}
			tools.at([2]string{r.Server, r.Tool}).add(r)
		})
		var r Record
		turns := t.query(`SELECT time, input, output, cached, definitions FROM usage WHERE time >= ? AND workspace = ?`,
			since.UnixMicro(), workspace)
		for u := (Usage{}); turns.next(instant{&r.Time}, &u.Input, &u.Output, &u.Cached, &u.Definitions); {
			day := days.at(r.Time.Format(time.DateOnly))
			day.usage = day.usage.Plus(u)
		}
	})
	stats := Stats{Days: []DayStats{}, Tools: []ToolStats{}}
	for _, day := range slices.Sorted(maps.Keys(days)) {
		stats.Days = append(stats.Days, DayStats{day, days[day].stats(), days[day].usage})
	}
	for name, y := range tools {
		stats.Tools = append(stats.Tools, ToolStats{name[0], name[1], y.stats()})
	}
	slices.SortFunc(stats.Tools, func(a, b ToolStats) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Server, b.Server), cmp.Compare(a.Tool, b.Tool))
	})
	return stats, err
}
