//! Named options as text, so that a new one changes no function's signature.

use std::fmt::Display;
use std::str::FromStr;

use super::failure::{Failure, Outcome};
use crate::{Format, Storage, ValueRange};

pub struct Settings {
    unused: Vec<(String, String)>,
    /// The names asked for so far, to list when one is misspelt.
    known: Vec<&'static str>,
}

impl Settings {
    /// Takes a name, its value, the next name, and so on.
    pub fn from_pairs(words: Vec<String>) -> Outcome<Settings> {
        let mut words = words.into_iter();
        let mut unused = Vec::new();
        while let Some(name) = words.next() {
            let missing = || Failure::invalid(format!("the option {name:?} has no value"));
            let value = words.next().ok_or_else(missing)?;
            unused.push((name, value));
        }
        let known = Vec::new();
        Ok(Settings { unused, known })
    }

    /// Calls a builder's `setter` with the option `name`, if that was given. The last value wins.
    pub fn apply<B, T: FromStr<Err: Display>>(
        &mut self,
        builder: B,
        name: &'static str,
        setter: impl FnOnce(B, T) -> B,
    ) -> Outcome<B> {
        self.known.push(name);
        let given = self.unused.iter().rfind(|(given, _)| given == name);
        let Some((_, text)) = given else {
            return Ok(builder);
        };
        let value =
            text.parse().map_err(|cause| Failure::invalid(format!("the option {name} cannot be {text:?}: {cause}")))?;
        self.unused.retain(|(given, _)| given != name);
        Ok(setter(builder, value))
    }

    /// Every value of an option that may be repeated, in order.
    #[cfg(feature = "tflite")]
    pub fn all(&mut self, name: &'static str) -> Vec<String> {
        self.known.push(name);
        let (wanted, others): (Vec<_>, _) =
            std::mem::take(&mut self.unused).into_iter().partition(|(given, _)| given == name);
        self.unused = others;
        wanted.into_iter().map(|(_, value)| value).collect()
    }

    /// Refuses any option that nothing asked for.
    pub fn finish(self) -> Outcome<()> {
        match self.unused.first() {
            None => Ok(()),
            Some((name, _)) => Err(Failure::invalid(format!(
                "there is no option {name:?} here: choose from {}",
                self.known.join(", ")
            ))),
        }
    }
}

/// Steps down and across, spelt `DOWN:ACROSS`, or as one number for both.
pub struct Steps(pub [usize; 2]);

impl FromStr for Steps {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Steps, Self::Err> {
        let (down, across) = text.split_once(':').unwrap_or((text, text));
        Ok(Steps([down.parse()?, across.parse()?]))
    }
}

/// A format spelt `STORAGE` or `STORAGE:MIN:MAX`.
pub struct FormatText(pub Format);

impl FormatText {
    pub fn parse(text: &str) -> Outcome<Format> {
        let parsed = text.parse::<FormatText>();
        let failure = |cause| Failure::invalid(format!("the format cannot be {text:?}: {cause}"));
        Ok(parsed.map_err(failure)?.0)
    }
}

impl FromStr for FormatText {
    type Err = Box<dyn std::error::Error>;

    fn from_str(text: &str) -> Result<FormatText, Self::Err> {
        Ok(FormatText(match text.split(':').collect::<Vec<_>>()[..] {
            [storage] => storage.parse::<Storage>()?.into(),
            [storage, min, max] => {
                let range = ValueRange::new(min.parse()?, max.parse()?)?;
                storage.parse::<Storage>()?.with_range(range)
            }
            _ => return Err("write STORAGE or STORAGE:MIN:MAX".into()),
        }))
    }
}
