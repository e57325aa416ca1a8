/* What the shell asks of the ledger. Each prints its answer and returns the exit status. */
#pragma once

/* Each of `providers` is NAME=CAP, or NAME= without a cap. */
int report_today(const char *folder, char **providers);
int report_between(const char *folder, long long since, long long until, const char *task);
