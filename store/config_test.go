package store_test

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/policy"
	"assent/store"
	"assent/store/storetest"
)

func TestEveryChangeIsRecordedAndMakesOtherProcessesStale(t *testing.T) {
	s := storetest.Open(t)
	other := storetest.OpenDir(t, s.Dir())
	work, server := store.Workspace{ID: "w", Name: "work"}, store.Server{ID: "s", Workspace: "w", Name: "mail"}
	failure := func(_ any, err error) error { return err }
	for i, mutate := range []func() error{
		func() error { return failure(s.AddWorkspace(work, change)) },
		func() error { return s.UpdateWorkspace(store.Workspace{ID: "w", Name: "job"}, change) },
		func() error { return s.AddRoot("w", store.Root{Path: "/a"}, change) },
		func() error { return s.UpdateRoot("w", store.Root{Path: "/a", ReadOnly: true}, change) },
		func() error { return s.RemoveRoot("w", "/a", change) },
		func() error { return s.AddModel(store.Model{Name: "m"}, change) },
		func() error { return s.UpdateModel(store.Model{Name: "m", ID: "large"}, change) },
		func() error { return s.SetDefaultModel("m", change) },
		func() error { return s.RemoveModel("m", change) },
		func() error { return failure(s.AddServer(server, change)) },
		func() error { return s.UpdateServer(server, change) },
		func() error { return s.UpdatePin("w", "s", appendToPin) },
		func() error { return failure(s.AddRule(policy.Rule{ID: "r", Workspace: "w"}, change)) },
		func() error { return s.RemoveRule("w", "r", change) },
		func() error { return s.RemoveServer("w", "s", change) },
		func() error { return s.SetSetting("retention", "30", change) },
		func() error { return s.RemoveWorkspace("w", change) },
	} {
		before := must(other.Generation())(t)
		require.NoError(t, mutate(), i)
		_, err := other.Intent(call("send"), nil, before)
		require.ErrorIs(t, err, store.ErrStale, i)
		require.Len(t, must(other.List(store.Filter{}))(t), i+1)
	}
	requireIntact(t, s)
}

func appendToPin(p store.Pinned) (store.Pinned, store.Record, error) {
	return store.Pinned{Pin: append(p.Pin, 'x'), Drift: p.Drift}, change, nil
}

func TestARefusedChangeLeavesNothing(t *testing.T) {
	s := storetest.Open(t)
	server := must(s.AddServer(store.Server{Workspace: home, Name: "mail"}, change))(t)
	before := must(s.Config(home))(t)

	_, err := s.AddServer(store.Server{Workspace: home, Name: "mail"}, change)
	require.ErrorIs(t, err, store.ErrExists)
	require.EqualError(t, err, `There is already a server named "mail". Choose another name, or remove that one first.`)
	_, err = s.AddWorkspace(store.Workspace{Name: "default"}, change)
	require.ErrorIs(t, err, store.ErrExists)
	require.ErrorIs(t, s.AddRoot("nowhere", store.Root{Path: "/a"}, change), store.ErrNotFound)
	require.ErrorIs(t, s.RemoveServer("nowhere", server.ID, change), store.ErrNotFound)
	require.ErrorContains(t, s.RemoveWorkspace(home, change), "cannot be removed")
	require.ErrorIs(t, s.UpdatePin(home, server.ID, func(store.Pinned) (store.Pinned, store.Record, error) {
		return store.Pinned{Pin: []byte("x")}, change, errors.ErrUnsupported
	}), errors.ErrUnsupported)
	require.NoError(t, s.UpdatePin(home, server.ID, func(p store.Pinned) (store.Pinned, store.Record, error) { return p, change, nil }))

	assert.Equal(t, before, must(s.Config(home))(t))
	assert.Len(t, must(s.List(store.Filter{}))(t), 1)
}

func TestConfigHoldsOneWorkspace(t *testing.T) {
	s := storetest.Open(t)
	work := must(s.AddWorkspace(store.Workspace{Name: "work", Instructions: "Be brief."}, change))(t)
	server := must(s.AddServer(store.Server{Workspace: work.ID, Name: "mail", Entry: store.Entry{Command: "mail", Args: []string{"-v"}}},
		change))(t)
	require.NoError(t, errors.Join(
		s.AddRoot(work.ID, store.Root{Path: "/work", ReadOnly: true}, change), s.UpdatePin(work.ID, server.ID, appendToPin),
		s.AddModel(store.Model{Name: "b"}, change), s.AddModel(store.Model{Name: "a"}, change), s.SetPreference("width", "900")))

	assert.Equal(t, store.Config{
		Generation: must(s.Generation())(t), Workspace: must(s.Workspace("work"))(t),
		Roots: []store.Root{{Path: "/work", ReadOnly: true}}, Servers: []store.Server{server},
		Pins: map[string]store.Pinned{server.ID: {Pin: []byte("x")}}, Rules: []policy.Rule{},
		Skills: []store.Skill{}, Notes: []store.WorkspaceNote{},
		Models: []store.Model{{Name: "b"}, {Name: "a"}}, Settings: map[string]string{"width": "900"},
	}, must(s.Config(work.ID))(t))

	require.NoError(t, s.SetDefaultModel("a", change))
	c := must(s.Config(home))(t)
	assert.Equal(t, "a", c.Models[0].Name)
	assert.Zero(t, len(c.Roots)+len(c.Servers)+len(c.Pins))
}

func TestPinUpdatesAreNotLost(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for range 4 {
		s := storetest.OpenDir(t, dir)
		group.Go(func() {
			for range 5 {
				assert.NoError(t, s.UpdatePin(home, "folders", appendToPin))
			}
		})
	}
	group.Wait()
	assert.Len(t, must(storetest.OpenDir(t, dir).Config(home))(t).Pins["folders"].Pin, 20)
}

func TestRulesCountTheirUses(t *testing.T) {
	s := storetest.Open(t)
	r := call("send")
	r.Rule = must(s.AddRule(policy.Rule{ID: "r", Workspace: home}, store.Record{Rule: "r"}))(t).ID
	for uses := 1; uses <= 2; uses++ {
		last := run(t, s, r)
		rule := must(s.Rules(home))(t)[0]
		assert.Equal(t, uses, rule.Uses)
		assert.Equal(t, last.Time, rule.LastUse)
	}
}

func TestSecretsAreSealedAndGoWithTheirOwner(t *testing.T) {
	s := storetest.Open(t)
	work := must(s.AddWorkspace(store.Workspace{Name: "work"}, change))(t).ID
	mail := must(s.AddServer(
		store.Server{Workspace: home, Name: "mail", Entry: store.Entry{Args: []string{"${secret:own}", "${secret:shared}"}}}, change))(t).ID
	must(s.AddServer(store.Server{Workspace: home, Name: "news", Entry: store.Entry{Args: []string{"${secret:shared}"}}}, change))(t)
	require.NoError(t, errors.Join(s.AddModel(store.Model{Name: "m"}, change),
		s.SetSecret(store.ProfileScope, store.ModelSecret("m"), "hunter-model"), s.SetSecret(work, "own", "hunter-work"),
		s.SetSecret(home, store.ServerSecret(mail, "token"), "hunter-token"),
		s.SetSecret(home, "own", "hunter-own"), s.SetSecret(home, "shared", "hunter-shared")))
	assert.Len(t, slices.Concat(slices.Collect(maps.Values(must(s.SecretValues())(t)))...), 5)
	require.NoError(t, errors.Join(s.SetPreference("problem/"+mail, "It died."), s.SetPreference("width", "900")))
	_, err := s.Secret(work, "shared")
	require.ErrorIs(t, err, store.ErrNotFound)

	require.NoError(t, errors.Join(s.RemoveModel("m", change), s.RemoveWorkspace(work, change), s.RemoveServer(home, mail, change)))
	finishDeletions(t, s)
	assert.Equal(t, map[string][]string{store.DefaultWorkspace: {"hunter-shared"}}, must(s.SecretValues())(t))
	assert.NotContains(t, onDisk(t, s.Dir()), "hunter")
	assert.Equal(t, map[string]string{"width": "900"}, must(s.Settings())(t))
	require.NoError(t, s.DeleteSecret(home, "shared"))
	assert.Empty(t, must(s.SecretValues())(t))
}

func TestKeysBelongToOneProfile(t *testing.T) {
	s, stranger := storetest.Open(t), storetest.Open(t)
	again := storetest.OpenDir(t, s.Dir())
	sealed := must(s.Seal([]byte("plain")))(t)
	assert.Equal(t, "plain", string(must(again.Open(sealed))(t)))
	_, err := stranger.Open(sealed)
	require.Error(t, err)
	assert.Equal(t, must(s.Digest(sealed))(t), must(again.Digest(sealed))(t))
	assert.NotEqual(t, must(s.Digest(sealed))(t), must(stranger.Digest(sealed))(t))
	assert.NotEqual(t, must(s.DeriveKey("a"))(t), must(s.DeriveKey("b"))(t))
	assert.Equal(t, store.InFile, must(s.KeyStorage())(t))
}

func TestALockHasOneHolder(t *testing.T) {
	s := storetest.Open(t)
	other := storetest.OpenDir(t, s.Dir())
	unlock := must(s.Lock(t.Context(), "refresh/../mail"))(t)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	_, err := other.Lock(ctx, "refresh/../mail")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	unlock()
	must(other.Lock(t.Context(), "refresh/../mail"))(t)()
}
