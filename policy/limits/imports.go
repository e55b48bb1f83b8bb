package limits

const (
	// ConfigBytes bounds another host's configuration file, pasted text and a bundle's manifest.
	ConfigBytes = 16 << 20
	// BundleBytes bounds what a bundle unpacks to.
	BundleBytes = 1 << 30
	// BundleFiles bounds the files and folders in a bundle.
	BundleFiles = 100_000
)
