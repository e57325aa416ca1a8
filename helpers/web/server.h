#pragma once

struct server_options {
	const char *root, *runtime;
	char *busybox;
	char *opener; /* the program that opens a URL, or NULL */
	char **ports; /* to try in turn */
};

int server_run(const struct server_options *options);
