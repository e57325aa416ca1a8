/* Prints those of the paths on stdin that a list hides, or those that it shows. A NUL ends each path. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/hide.h"
#include "common/util.h"

int main(int count, char **words)
{
	if (count != 3 || (strcmp(words[1], "hidden") != 0 && strcmp(words[1], "shown") != 0))
		die_usage("hidden|shown LIST <PATHS");

	struct hide_list list = hide_load(words[2]);
	char *path = NULL;
	size_t size;

	while (getdelim(&path, &size, '\0', stdin) > 0)
		if (hide_path(&list, path) == (*words[1] == 'h'))
			fwrite(path, 1, strlen(path) + 1, stdout);
	free(path);
	hide_free(&list);
	return fflush(stdout) != 0 || ferror(stdin);
}
