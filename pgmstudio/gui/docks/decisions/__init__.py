"""The Decisions dock."""
