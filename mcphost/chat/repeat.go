package chat

import (
	"hash/maphash"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"assent/mcphost/chat/toolbox"
	"assent/mcphost/model"
	"assent/mcphost/result"
	"assent/policy/limits"
	"assent/policy/problem"
)

const (
	// warnAt is the number of identical calls after which the model is told that it repeats itself.
	warnAt = 3
	// rememberedCalls bounds the length of a circle that is noticed.
	rememberedCalls = 256
)

const repeatNote = "A note from Assent: you have already made this call and got this same result. " +
	"Do something else, or answer. If you keep repeating it, you will be stopped. " +
	"If you are waiting for something to finish, call " + toolbox.WaitTool + " between tries, and you will not be.\n"

// repeats notices a model that goes round in circles. A call counts as repeated only while nothing
// new happens, so running the same tests after each edit is no repetition.
type repeats struct {
	seed   maphash.Seed
	recent []repeated
}

type repeated struct {
	sum uint64
	// times counts the steps that have made the call since anything new happened.
	times int
}

// forget starts the count again.
func (r *repeats) forget() { r.recent = nil }

// sum stands for a call together with its outcome.
func (r *repeats) sum(call model.Call, outcome ...string) uint64 {
	if r.seed == (maphash.Seed{}) {
		r.seed = maphash.MakeSeed()
	}
	arguments, _ := jsontext.AppendFormat(nil, call.Arguments, jsontext.ReorderRawObjects(true)) // On an error they are as they were.
	var h maphash.Hash
	h.SetSeed(r.seed)
	for _, part := range append(outcome, call.Name, string(arguments)) {
		h.WriteString(part)
		h.WriteByte(0)
	}
	return h.Sum64()
}

// repeatableContent returns the part of a reply that is the same when a call is repeated, without the ids that differ for each call.
func repeatableContent(r result.Reply) []string {
	parts := []string{string(r.Status), r.Body}
	if r.Problem != nil {
		parts = append(parts, r.Problem.Cause)
	}
	for _, image := range r.Images {
		parts = append(parts, image.Data)
	}
	return parts
}

// add takes the sums of one step's calls, and returns how often the least repeated of them has now been made.
func (r *repeats) add(sums []uint64) (times int) {
	sums = slices.Compact(slices.Sorted(slices.Values(sums)))
	find := func(sum uint64) int { return slices.IndexFunc(r.recent, func(e repeated) bool { return e.sum == sum }) }
	if slices.ContainsFunc(sums, func(sum uint64) bool { return find(sum) < 0 }) {
		for i := range r.recent {
			r.recent[i].times = 1
		}
		for _, sum := range sums {
			if find(sum) < 0 {
				r.recent = append(r.recent, repeated{sum, 1})
			}
		}
		r.recent = slices.Delete(r.recent, 0, max(len(r.recent)-rememberedCalls, 0))
		return 1
	}
	times = limits.Repeats
	for _, sum := range sums {
		seen := &r.recent[find(sum)]
		seen.times++
		times = min(times, seen.times)
	}
	return times
}

func repeating() End {
	return End{Reason: Repeating, Problem: problem.New("Tell it what to do instead, or continue.",
		"The model made the same call %d times and got the same result, so Assent stopped it.", limits.Repeats)}
}
