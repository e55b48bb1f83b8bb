package app

import (
	"cmp"
	"strconv"
	"time"

	"assent/policy/limits"
	"assent/policy/problem"
	"assent/store"
)

// Settings are the profile's preferences.
type Settings struct {
	// Theme is "light", "dark", or empty to follow the system.
	Theme string `json:"theme,omitempty"`
	// Welcomed says that First run was finished or skipped.
	Welcomed bool `json:"welcomed,omitempty"`
	// RetentionDays is how long History keeps content, or zero for ever.
	RetentionDays int `json:"retentionDays,omitempty"`
	// QuestionSeconds shortens how long a question waits. Zero means five minutes, which is the most.
	QuestionSeconds int `json:"questionSeconds,omitempty"`
	// Budget bounds each turn. What it leaves out is as in [chat.DefaultBudget].
	Budget store.Budget `json:"budget,omitzero"`
}

const (
	themeKey     = "theme"
	welcomedKey  = "welcomed"
	questionKey  = "question-seconds"
	retentionKey = store.RetentionSetting
)

func settingsOf(stored map[string]string) Settings {
	days, _ := strconv.Atoi(stored[retentionKey])
	seconds, _ := strconv.Atoi(stored[questionKey])
	return Settings{
		Theme: stored[themeKey], Welcomed: stored[welcomedKey] == "true", RetentionDays: days, QuestionSeconds: seconds,
		Budget: store.BudgetIn(stored),
	}
}

// SaveSettings implements [ProfileAPI].
func (s profileService) SaveSettings(settings Settings) error {
	if settings.RetentionDays < 0 {
		return problem.New("Give a number of days, or zero to keep everything.", "History cannot be kept for %d days.", settings.RetentionDays)
	}
	if seconds := settings.QuestionSeconds; seconds < 0 || float64(seconds) > limits.QuestionLife.Seconds() {
		return problem.New("Choose five minutes or less.", "A question cannot wait for %d seconds.", seconds)
	}
	stored, err := s.store.Settings()
	if err != nil {
		return err
	}
	if settings.Budget != store.BudgetIn(stored) {
		if err := s.store.SetBudget(settings.Budget); err != nil {
			return err
		}
	}
	for key, value := range map[string]string{
		themeKey: settings.Theme, welcomedKey: strconv.FormatBool(settings.Welcomed),
		questionKey: strconv.Itoa(settings.QuestionSeconds),
	} {
		if stored[key] != value {
			if err := s.store.SetPreference(key, value); err != nil {
				return err
			}
		}
	}
	before := settingsOf(stored)
	if settings.RetentionDays != before.RetentionDays {
		record := s.settingRecord("You set History to keep content for %d days.", settings.RetentionDays)
		if settings.RetentionDays == 0 {
			record.Summary = "You set History to keep everything."
		}
		if err := s.store.SetSetting(retentionKey, strconv.Itoa(settings.RetentionDays), record); err != nil {
			return err
		}
		return s.erase(s.ApplyRetention)
	}
	if before != settings {
		s.changedOnly(PartOverview)
	}
	return nil
}

func (s *Service) questionLife() time.Duration {
	stored, _ := s.store.Settings() // Unreadable settings leave the default.
	return cmp.Or(time.Duration(settingsOf(stored).QuestionSeconds)*time.Second, limits.QuestionLife)
}
