package chat

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheTimeOfABudgetRunsOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := meter{began: time.Now(), budget: DefaultBudget()}
		time.Sleep(2*time.Hour - time.Second)
		require.Nil(t, m.exhausted())
		time.Sleep(time.Second)
		assert.Equal(t, "This turn has used its budget of 2 hours.", m.exhausted().Cause)
	})
}
