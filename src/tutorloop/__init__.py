"""A self-hosted tutor: lessons in Markdown, taught as a chat."""
