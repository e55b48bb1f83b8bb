package schedule

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	"assent/policy/problem"
)

// Repeat is how often a schedule runs, in plain words.
type Repeat string

// The plain choices, and Custom for any other cron expression.
const (
	Hourly   Repeat = "hourly"
	Daily    Repeat = "daily"
	Weekdays Repeat = "weekdays"
	Weekly   Repeat = "weekly"
	Monthly  Repeat = "monthly"
	Custom   Repeat = "custom"
)

// latestDay is the last day that every month has.
const latestDay = 28

// Choice is a schedule's times as a form shows them. Only the fields that go with Repeat count.
type Choice struct {
	Repeat Repeat `json:"repeat"`
	Hour   int    `json:"hour"`
	Minute int    `json:"minute"`
	// Days are days of the week, with Sunday as 0.
	Days []int `json:"days"`
	// Day is a day of the month, or 0 for the last.
	Day  int    `json:"day"`
	Cron string `json:"cron"`
}

// Times returns the times that a choice stands for.
func (c Choice) Times() (Times, error) {
	hour, day, weekdays := strconv.Itoa(c.Hour), "*", "*"
	switch c.Repeat {
	case Hourly:
		hour = "*"
	case Daily:
	case Weekdays:
		weekdays = "1-5"
	case Weekly:
		if len(c.Days) == 0 {
			return Times{}, problem.New("Choose at least one.", "No day of the week is chosen.")
		}
		weekdays = strings.ReplaceAll(strings.Trim(fmt.Sprint(slices.Sorted(slices.Values(c.Days))), "[]"), " ", ",")
	case Monthly:
		if day = strconv.Itoa(c.Day); c.Day == 0 {
			day = "L"
		}
	default:
		return Parse(c.Cron)
	}
	return Parse(fmt.Sprintf("%d %s %s * %s", c.Minute, hour, day, weekdays))
}

// Choice returns the plain choice that means the same, or else a custom one.
func (t Times) Choice() Choice {
	const everyHour, everyDay, everyMonth, everyWeekday, mondayToFriday = 1<<24 - 1, 1<<32 - 2, 1<<13 - 2, 1<<7 - 1, 1<<6 - 2
	const star = 1 << 63 // The parser marks a field that was "*". Unless one of the days' fields was, either of them is enough.
	s := t.spec
	minutes, hours, days, weekdays := s.Minute&^star, s.Hour&everyHour, s.Dom&everyDay, s.Dow&everyWeekday
	c := Choice{Repeat: Custom, Hour: 9, Days: []int{int(time.Monday)}, Day: 1, Cron: t.Cron}
	if bits.OnesCount64(minutes) != 1 || s.Month&everyMonth != everyMonth || len(s.DowConstraints) > 0 {
		return c
	}
	c.Minute = bits.TrailingZeros64(minutes)
	anyDay, anyWeekday := s.Dom&star != 0 && days == everyDay, s.Dow&star != 0 && weekdays == everyWeekday
	if hours == everyHour && anyDay && anyWeekday {
		c.Repeat = Hourly
	}
	if bits.OnesCount64(hours) != 1 {
		return c
	}
	switch c.Hour = bits.TrailingZeros64(hours); {
	case anyDay && weekdays == everyWeekday:
		c.Repeat = Daily
	case anyDay && weekdays == mondayToFriday:
		c.Repeat = Weekdays
	case anyDay:
		c.Repeat, c.Days = Weekly, nil
		for day := range 7 {
			if weekdays&(1<<day) != 0 {
				c.Days = append(c.Days, day)
			}
		}
	case anyWeekday && strings.Contains(t.Cron, " L "):
		c.Repeat, c.Day = Monthly, 0
	case anyWeekday && len(s.DomConstraints) == 0 && bits.OnesCount64(days) == 1 && days <= 1<<latestDay:
		c.Repeat, c.Day = Monthly, bits.TrailingZeros64(days)
	}
	return c
}

// String says the times in words that fit within a sentence, such as "every Monday at 09:00".
func (t Times) String() string {
	c := t.Choice()
	at := fmt.Sprintf(" at %02d:%02d", c.Hour, c.Minute)
	switch {
	case c.Repeat == Hourly && c.Minute == 0:
		return "every hour, on the hour"
	case c.Repeat == Hourly:
		return fmt.Sprintf("every hour, at %d past", c.Minute)
	case c.Repeat == Daily:
		return "every day" + at
	case c.Repeat == Weekdays:
		return "every weekday" + at
	case c.Repeat == Weekly:
		return "every " + dayNames(c.Days) + at
	case c.Repeat == Monthly && c.Day == 0:
		return "on the last day of every month" + at
	case c.Repeat == Monthly:
		return fmt.Sprintf("on day %d of every month%s", c.Day, at)
	}
	return "at the times “" + t.Cron + "”"
}

func dayNames(days []int) string {
	names := make([]string, len(days))
	for i, day := range days {
		names[i] = time.Weekday(day).String()
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
