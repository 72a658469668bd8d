"""Conversations: the API, the chat page, and the tutor that each one gets."""
