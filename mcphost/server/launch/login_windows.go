package launch

// loginEnvironment is empty: on Windows every program starts with the user's whole environment.
func loginEnvironment() map[string]string { return nil }
