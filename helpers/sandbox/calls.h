/* The system calls that each sandboxed program keeps. Failure is fatal. */
#pragma once

void calls_limit_qemu(void);
void calls_limit_ssh(void);
