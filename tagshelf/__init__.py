"""Turns product titles and web pages into product knowledge, with people in the loop."""
