//! Counting tokens without the model's tokenizer.

/// What a server adds to the two messages: its chat template, and perhaps the reply's schema.
pub(super) const FRAME_TOKENS: usize = 150;

/// For English prose, such as our own instructions.
pub(crate) fn likely_tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}

/// On the high side, for text in any script once it is in a prompt.
pub(super) fn most_tokens(text: &str) -> usize {
    text.chars().map(half_tokens).sum::<usize>().div_ceil(2)
}

/// As much of the text's start as takes at most `tokens`.
pub(super) fn start_within(text: &str, tokens: usize) -> &str {
    let mut halves = 0;
    let over = text.char_indices().find(|(_, letter)| {
        halves += half_tokens(*letter);
        halves > 2 * tokens
    });
    over.map_or(text, |(end, _)| &text[..end])
}

/// No tokenizer needs more than a token for each byte, and all of them join small Latin letters.
fn half_tokens(letter: char) -> usize {
    match letter {
        'a'..='z' | ' ' => 1,
        // These are escaped in the JSON document.
        '"' | '\\' | '\n' => 4,
        '<' | '\0'..='\x1f' => 12,
        _ => 2 * letter.len_utf8(),
    }
}
