//! The parts of a message, and the names that a log may give them.

use crate::replay::LogSettings;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Column {
    Sender,
    Receiver,
    Message,
    Conversation,
}

impl Column {
    pub const ALL: [Self; 4] = [Self::Sender, Self::Receiver, Self::Message, Self::Conversation];

    /// What messages call it, and its flag.
    pub fn word(self) -> &'static str {
        self.usual_names()[0]
    }

    fn usual_names(self) -> &'static [&'static str] {
        match self {
            Self::Sender => &["sender", "from"],
            Self::Receiver => &["receiver", "to"],
            Self::Message => &["message", "msg"],
            Self::Conversation => &["conversation", "conversation_id", "conversation-id", "conversationId"],
        }
    }

    /// The first of them that a log has counts.
    pub fn names(self, settings: &LogSettings) -> Vec<&str> {
        let given = [&settings.sender, &settings.receiver, &settings.message, &settings.conversation][self as usize];
        given.as_deref().map_or_else(|| self.usual_names().to_vec(), |given| vec![given])
    }

    /// Advice for a log that lacks it.
    pub fn help(self, settings: &LogSettings) -> String {
        format!(
            "it is looked for under `{}`; give another name with `--{}`",
            self.names(settings).join("` and `"),
            self.word()
        )
    }
}
