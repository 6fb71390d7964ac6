"""The two stores. Beyond Django's storage API, each can list, drop and lend a whole folder."""
