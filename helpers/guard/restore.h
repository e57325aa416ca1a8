#pragma once

/*
 * Put the accepted version of path back, or remove a file that has none. What is there is first
 * copied to `saved`. This is the one step that writes to a share, so it runs unconfined: it parses
 * nothing of the guest's, and reaches the file by descriptors, through no link.
 */
void restore(const char *path, const char *saved);
