package desktop

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFrameIsServedOnlyWhereItIsHeldIn(t *testing.T) {
	get := func(isolated bool, path string) *httptest.ResponseRecorder {
		f := frames{
			isolated: func() bool { return isolated },
			takeView: func(id string) ([]byte, string, bool) {
				return []byte("<p>foreign"), "default-src 'none'", id == "known"
			},
		}
		response := httptest.NewRecorder()
		f.middleware(http.NotFoundHandler()).ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
		return response
	}
	served := get(true, "/frames/known")
	require.Equal(t, "<p>foreign", served.Body.String())
	require.Equal(t, "default-src 'none'; sandbox allow-scripts allow-forms", served.Header().Get("Content-Security-Policy"))
	require.Equal(t, http.StatusForbidden, get(false, "/frames/known").Code)
	require.Equal(t, http.StatusForbidden, get(true, "/frames/").Code)
	require.Equal(t, contentPolicy, get(true, "/").Header().Get("Content-Security-Policy"))
}
