//! The plain choices that stand for common cron expressions.

use crate::texts::triggers::triggers;
use crate::texts::{count, fill};

/// Cron starts counting again each hour, so only these are evenly spaced.
pub const INTERVALS: [&str; 11] = ["1", "2", "3", "4", "5", "6", "10", "12", "15", "20", "30"];
pub const LAST_DAY: &str = "L";

/// Those that every month has.
pub fn days_of_month() -> impl Iterator<Item = String> {
    (1..=28).map(|day: u32| day.to_string()).chain([LAST_DAY.to_owned()])
}

/// What the schedule's controls hold. `repeat` says which of the others count.
pub struct Rhythm {
    pub repeat: String,
    pub interval: String,
    pub hour: u32,
    pub minute: u32,
    pub weekday: String,
    pub day: String,
    pub expression: String,
}

impl Rhythm {
    /// An expression that no plain choice gives stays as it is.
    pub fn of(cron: &str) -> Self {
        let parts: Vec<&str> = cron.split_whitespace().collect();
        let part = |at: usize| parts.get(at).copied().unwrap_or_default();
        let number = |at, limit: u32| part(at).parse().ok().filter(|number| *number < limit);
        let guess = |repeat: &str| Self {
            repeat: repeat.to_owned(),
            interval: part(0).strip_prefix("*/").filter(|step| INTERVALS.contains(step)).unwrap_or("15").to_owned(),
            hour: number(1, 24).unwrap_or(9),
            minute: number(0, 60).unwrap_or(0),
            weekday: number(4, 7).unwrap_or(1).to_string(),
            day: days_of_month().find(|day| day == part(2)).unwrap_or("1".into()),
            expression: cron.to_owned(),
        };
        let mut plain = ["minutes", "hourly", "daily", "weekdays", "weekly", "monthly"].into_iter().map(guess);
        plain.find(|plain| plain.cron() == parts.join(" ")).unwrap_or_else(|| guess("cron"))
    }

    pub fn cron(&self) -> String {
        let Self { interval, hour, minute, weekday, day, .. } = self;
        match self.repeat.as_str() {
            "minutes" => format!("*/{interval} * * * *"),
            "hourly" => format!("{minute} * * * *"),
            "daily" => format!("{minute} {hour} * * *"),
            "weekdays" => format!("{minute} {hour} * * 1-5"),
            "weekly" => format!("{minute} {hour} * * {weekday}"),
            "monthly" => format!("{minute} {hour} {day} * *"),
            _ => self.expression.clone(),
        }
    }

    pub fn time(&self) -> String {
        format!("{:02}:{:02}", self.hour, self.minute)
    }

    pub fn in_words(&self) -> String {
        let g = triggers();
        let weekday = g.day_names.split(' ').nth(self.weekday.parse().unwrap_or_default()).unwrap_or_default();
        let template = match self.repeat.as_str() {
            "minutes" => return count(self.interval.parse().unwrap_or_default(), g.every_minute, g.every_minutes),
            "hourly" => return fill(g.every_hour, &format!("{:02}", self.minute)),
            "daily" => g.every_day.to_owned(),
            "weekdays" => g.every_weekday.to_owned(),
            "weekly" => fill(g.every_week, weekday),
            "monthly" if self.day == LAST_DAY => g.every_month_end.to_owned(),
            "monthly" => fill(g.every_month, &self.day),
            _ => return self.expression.clone(),
        };
        fill(&template, &self.time())
    }
}

#[cfg(test)]
mod tests {
    use super::Rhythm;

    #[test]
    fn opening_a_schedule_in_the_form_never_changes_it() {
        for (cron, words) in [
            ("*/5 * * * *", "Every 5 minutes"),
            ("7 * * * *", "Every hour at :07"),
            ("30 7 * * *", "Every day at 07:30"),
            ("0 18 * * 1-5", "Monday to Friday at 18:00"),
            ("0 0 * * 0", "Every Sunday at 00:00"),
            ("0 9 28 * *", "On day 28 of each month at 09:00"),
            ("0 9 L * *", "On the last day of each month at 09:00"),
            ("*/7 * * * *", "*/7 * * * *"),
            ("0 9 31 * *", "0 9 31 * *"),
            ("0 9 1 * 1", "0 9 1 * 1"),
            ("0 9,17 * * *", "0 9,17 * * *"),
            ("@daily", "@daily"),
        ] {
            let rhythm = Rhythm::of(cron);
            assert_eq!((rhythm.cron().as_str(), rhythm.in_words().as_str()), (cron, words));
        }
    }
}
