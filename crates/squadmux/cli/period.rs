//! Moments as people type them.

use jiff::civil::{DateTime, Time};
use jiff::{Timestamp, ToSpan, ZonedDateTime};

#[derive(clap::Args)]
pub(super) struct Period {
    /// From an age such as 8h, a time such as 22:30, or a date such as 2026-03-01
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    pub(super) since: Option<Timestamp>,
    /// Up to such a moment
    #[arg(long, value_name = "WHEN", value_parser = |it: &str| read(it, &ZonedDateTime::now()))]
    pub(super) until: Option<Timestamp>,
}

/// One that has passed.
pub(super) fn moment(text: &str) -> Result<Timestamp, &'static str> {
    since(text, &ZonedDateTime::now())
}

fn since(text: &str, now: &ZonedDateTime) -> Result<Timestamp, &'static str> {
    match read(text, now)? {
        time if time > now.timestamp() => Err("that is in the future"),
        time => Ok(time),
    }
}

fn read(text: &str, now: &ZonedDateTime) -> Result<Timestamp, &'static str> {
    let text = text.trim();
    let local = |time: DateTime| {
        Some(
            time.to_zoned_datetime(now.time_zone().clone())
                .ok()?
                .timestamp(),
        )
    };
    let age = || {
        let age = humantime::parse_duration(&text.replace('H', "h")).ok()?;
        let start = now.timestamp().checked_sub(age).unwrap_or_default();
        Some(start.max(Timestamp::UNIX_EPOCH))
    };
    let time_of_day = || {
        // Without its colon, `22` would pass for a time.
        let time: Time = format!("{text:0>5}")
            .parse()
            .ok()
            .filter(|_| text.contains(':'))?;
        let day = now.date().checked_sub(i32::from(time > now.time()).days());
        local(day.ok()?.to_datetime(time))
    };
    let date = || text.parse().ok().or_else(|| local(text.parse().ok()?));
    (age().or_else(date).or_else(time_of_day))
        .ok_or("expected an age such as 8h, a time such as 22:30, or a date such as 2026-03-01")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_window_starts_at_an_age_a_time_or_a_date() {
        let now = "2026-03-02T07:00+01:00[+01:00]".parse().unwrap();
        for (text, expected) in [
            ("8h", "2026-03-01T22:00:00Z"),
            ("8H", "2026-03-01T22:00:00Z"),
            ("1h 30m", "2026-03-02T04:30:00Z"),
            ("22:30", "2026-03-01T21:30:00Z"),
            ("6:15", "2026-03-02T05:15:00Z"),
            ("2026-03-01", "2026-02-28T23:00:00Z"),
            ("2026-03-01 18:00", "2026-03-01T17:00:00Z"),
            ("2026-03-01T18:00:00Z", "2026-03-01T18:00:00Z"),
            ("99999years", "1970-01-01T00:00:00Z"),
        ] {
            assert_eq!(since(text, &now).unwrap().to_string(), expected, "{text}");
        }
        for text in ["8", "2230", "", "25:00", "yesterday", "2026-03-03"] {
            assert!(since(text, &now).is_err(), "{text}");
        }
    }
}
