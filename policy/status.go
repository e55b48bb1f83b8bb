package policy

// Status is where a proposal stands.
type Status string

// A proposal is Asking or Running until it ends in one of the others.
const (
	Asking    Status = "asking"
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Invalid   Status = "invalid"
	Blocked   Status = "blocked"
	Denied    Status = "denied"
	Expired   Status = "expired"
	Waiting   Status = "waiting"
	Cancelled Status = "cancelled"
	Unknown   Status = "unknown"
)
