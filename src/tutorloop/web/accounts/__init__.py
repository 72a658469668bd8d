"""Accounts, passwords, invitations and signing in."""
