//! Paths on Windows, where each has a drive, and where Git Bash has spellings of its own.

/// `value` with forward slashes, and with its drive if it starts at a root. `folder` is the working folder.
pub fn respelled(value: &str, folder: &str, temp: &str) -> String {
    let value = value.replace('\\', "/");
    let Some(below_root) = value.strip_prefix('/') else {
        return value;
    };
    let (first, rest) = below_root.split_once('/').unwrap_or((below_root, ""));
    if below_root.starts_with('/') || first == "dev" {
        value
    } else if first == "tmp" {
        temp.replace('\\', "/") + &below_root[first.len()..]
    } else if first.len() == 1 && first.starts_with(char::is_alphabetic) {
        format!("{}:/{rest}", first.to_uppercase())
    } else if let Some((drive, _)) = folder.split_once(':') {
        format!("{drive}:{value}")
    } else {
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_root_gets_a_drive() {
        let cases = [
            (r"src\a.rs", "src/a.rs"),
            (r"C:\Users", "C:/Users"),
            ("/c/Users/dev", "C:/Users/dev"),
            ("/c", "C:/"),
            ("/", "D:/"),
            (r"\data", "D:/data"),
            ("/tmp/x", "C:/Temp/x"),
            ("/dev/null", "/dev/null"),
            (r"\\host\share", "//host/share"),
        ];
        for (value, expected) in cases {
            assert_eq!(respelled(value, "D:/app", r"C:\Temp"), expected);
        }
    }
}
