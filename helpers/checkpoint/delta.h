/*
 * A delta is a checkpoint that holds only what differs from a whole one, its base, so that a run in a large
 * repository costs what it changed. Its file "base" names that checkpoint. Its manifest has each changed path
 * with the folders above it, and a KIND_GONE entry for the topmost of the paths that are no more.
 */
#pragma once

#include "checkpoint/focus.h"

/* The folder of the checkpoint's base, from malloc. NULL if it names none. */
char *delta_base_folder(const char *folder);
/* What a checkpoint's own manifest says has changed. Nothing, if it is whole. */
void delta_add_to_focus(struct focus *focus, const struct manifest *manifest);
/* Reads a whole checkpoint's manifest, or with a focus that part of it. False if it is missing or damaged. */
bool delta_load_base(struct manifest *base, const char *folder, const struct focus *focus);

/* The results point into the texts of the manifests that they were made from. */
struct manifest delta_apply(const struct manifest *base, const struct manifest *delta);
struct manifest delta_between(const struct manifest *base, const struct manifest *now);
/* The earlier state, in which what the focus reaches is replaced by what a scan of that has found. */
struct manifest delta_splice(const struct manifest *earlier, const struct manifest *found,
                             const struct focus *focus);
