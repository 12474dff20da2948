//! Reads JSON, with errors that name the field and its line.

use super::Json;
use nikola_lang::{Error, ErrorKind, Result};
use nojson::{JsonParseError, RawJson, RawJsonValue};

/// A value, and where it is.
pub struct Node<'a> {
    value: RawJsonValue<'a, 'a>,
    path: String,
    document: Document<'a>,
}

#[derive(Clone, Copy)]
struct Document<'a> {
    name: &'a str,
    text: &'a str,
}

impl Document<'_> {
    fn error(self, position: usize, complaint: &str) -> Error {
        let line = 1 + self.text.bytes().take(position).filter(|&byte| byte == b'\n').count();
        Error::new(ErrorKind::Malformed, format!("line {line} of {}: {complaint}", self.name))
    }
}

/// Has `read` take the root of `text`, which errors call `name`.
pub fn parse<T>(name: &str, text: &str, read: impl FnOnce(Node) -> Result<T>) -> Result<T> {
    let document = Document { name, text: text.strip_prefix('\u{feff}').unwrap_or(text) };
    let parsed = RawJson::parse(document.text).map_err(|why| {
        let rest = document.text.get(why.position()..).unwrap_or_default();
        let complaint = match (&why, rest.chars().next()) {
            (JsonParseError::InvalidValue { error, .. }, _) => error.to_string(),
            (JsonParseError::UnexpectedEos { .. }, _) | (_, None) => "it ends too soon".into(),
            (_, Some(found)) => format!("{found:?} cannot stand here"),
        };
        document.error(why.position(), &format!("it is not JSON: {complaint}"))
    })?;
    read(Node { value: parsed.value(), path: String::new(), document })
}

impl Node<'_> {
    fn error(&self, complaint: &str) -> Error {
        let subject = match self.path.strip_prefix('.') {
            Some(path) => format!("`{path}`"),
            None => "it".into(),
        };
        self.document.error(self.value.position(), &format!("{subject} {complaint}"))
    }

    pub fn unlike(&self, wanted: &str) -> Error {
        let found = self.value.as_raw_str();
        match found.len() <= 40 && !found.contains('\n') {
            true => self.error(&format!("is {found}, but must be {wanted}")),
            false => self.error(&format!("must be {wanted}")),
        }
    }

    pub fn because(&self, why: &Error) -> Error {
        self.error(&format!("is wrong: {}", why.message()))
    }

    pub fn find(&self, name: &str) -> Result<Option<Self>> {
        let members = self.value.to_object().map_err(|_| self.unlike("an object"))?;
        let mut found =
            members.filter(|(key, _)| key.to_unquoted_string_str().is_ok_and(|key| key == name));
        let node = |(_, value)| Self { value, path: format!("{}.{name}", self.path), ..*self };
        match (found.next().map(node), found.next().map(node)) {
            (_, Some(second)) => Err(second.error("is given twice")),
            (first, None) => Ok(first),
        }
    }

    pub fn field(&self, name: &str) -> Result<Self> {
        self.find(name)?.ok_or_else(|| self.error(&format!("has no field `{name}`")))
    }

    fn items(&self) -> Result<Vec<Self>> {
        let items = self.value.to_array().map_err(|_| self.unlike("a list"))?;
        let node =
            |(index, value)| Self { value, path: format!("{}[{index}]", self.path), ..*self };
        Ok(items.enumerate().map(node).collect())
    }

    pub fn list<T>(&self, read: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        self.items()?.iter().map(read).collect()
    }

    pub fn number(&self, most: u64) -> Result<u64> {
        let number = self.value.as_integer_str().ok().and_then(|digits| digits.parse().ok());
        let wanted = || match most {
            u64::MAX => self.unlike("a whole number"),
            _ => self.unlike(&format!("a whole number from 0 to {most}")),
        };
        number.filter(|&number| number <= most).ok_or_else(wanted)
    }

    pub fn truth(&self) -> Result<bool> {
        let word = self.value.as_boolean_str().map_err(|_| self.unlike("true or false"))?;
        Ok(word == "true")
    }

    pub fn text(&self) -> Result<String> {
        Ok(self.value.to_unquoted_string_str().map_err(|_| self.unlike("a string"))?.into())
    }

    /// Checks that it holds all that `wanted` does. It may have further fields.
    pub fn agree_with(&self, wanted: &Json) -> Result<()> {
        let is_alike = match wanted {
            Json::Number(number) => self.number(u64::MAX)? == *number,
            Json::Truth(truth) => self.truth()? == *truth,
            Json::Text(text) => self.text()? == *text,
            Json::List(wanted) => {
                let items = self.items()?;
                if items.len() != wanted.len() {
                    let (found, wanted) = (items.len(), wanted.len());
                    return Err(self.error(&format!("has {found} items, but must have {wanted}")));
                }
                return items.iter().zip(wanted).try_for_each(|(item, own)| item.agree_with(own));
            }
            Json::Object(fields) => {
                return fields.iter().try_for_each(|(name, own)| self.field(name)?.agree_with(own));
            }
        };
        if is_alike {
            Ok(())
        } else {
            Err(self.unlike(&format!("{wanted}, to agree with the rest")))
        }
    }
}
