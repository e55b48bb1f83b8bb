package roster

import (
	"slices"

	"assent/mcphost/catalog"
	"assent/store"
)

// WithholdView stores that a server gave a view which is not the pinned one, so that every process withholds it until review.
func (r *Roster) WithholdView(m *Member, key catalog.Key) error {
	err := r.store.UpdatePin(m.Workspace, m.ID, func(stored store.Pinned) (_ store.Pinned, _ store.Record, err error) {
		drift := catalog.DecodeDrift(stored.Drift)
		list, sentence := &drift.Withheld, "A view of "+m.Name+" has changed since you reviewed it. It is withheld until you review it."
		if m.Listing.Find(key) == nil {
			list, sentence = &drift.New, m.Name+" has a view that you have not reviewed. It is withheld until you do."
		}
		if !slices.Contains(*list, key) {
			*list = append(*list, key)
		}
		stored.Drift, err = catalog.Encode(drift)
		return stored, store.Record{Kind: store.KindReview, Workspace: m.Workspace, ServerID: m.ID, Server: m.Name, Summary: sentence}, err
	})
	if err != nil {
		return err
	}
	_, err = r.Sync(m.Workspace)
	r.options.OnChange()
	return err
}
