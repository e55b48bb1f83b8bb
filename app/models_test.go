package app_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"assent/app"
	"assent/store"
	"assent/test/modeltest"
)

func openModels(t *testing.T) app.ModelsAPI {
	t.Helper()
	t.Setenv("ASSENT_KEYCHAIN", "off")
	service, err := app.Open(app.Options{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { service.Close() })
	return service.In(store.DefaultWorkspace)
}

func TestAModelsKeyStaysWithItsOrigin(t *testing.T) {
	models := openModels(t)
	mock := modeltest.StartAs(t, modeltest.Options{Key: "dummy-key"}, modeltest.Say("OK"), modeltest.Say("OK"))
	other := modeltest.Start(t, modeltest.Say("OK"))
	wrong := app.ModelForm{Model: mock.Model(), Key: "dummy-key"}
	wrong.URL = strings.TrimSuffix(mock.URL, "/v1")
	require.NoError(t, models.AddModel(wrong))

	right := app.ModelForm{Model: mock.Model()}
	require.NoError(t, models.TestModel(t.Context(), right))
	require.NoError(t, models.UpdateModel(right))
	require.NoError(t, models.TestModel(t.Context(), right))

	require.NoError(t, models.TestModel(t.Context(), app.ModelForm{Model: other.Model()}))
	assert.Empty(t, other.Last().Header.Get("Authorization"))
	require.NoError(t, models.UpdateModel(app.ModelForm{Model: other.Model()}))
	require.NoError(t, models.UpdateModel(right))
	assert.ErrorContains(t, models.TestModel(t.Context(), right), "needs a key")
}

func TestASecretHeaderComesFromAVariable(t *testing.T) {
	models, mock := openModels(t), modeltest.Start(t, modeltest.Say("OK"))
	form := app.ModelForm{Model: mock.Model()}
	form.Headers = "Gateway-Auth: Bearer dummy"
	require.ErrorContains(t, models.AddModel(form), "stored in clear")
	form.Headers = "Gateway-Auth: Bearer ${GATEWAY_DUMMY}"
	require.NoError(t, models.AddModel(form))
	require.ErrorContains(t, models.TestModel(t.Context(), form), "GATEWAY_DUMMY is not set")
	t.Setenv("GATEWAY_DUMMY", "dummy")
	require.NoError(t, models.TestModel(t.Context(), form))
	assert.Equal(t, "Bearer dummy", mock.Last().Header.Get("Gateway-Auth"))
}
