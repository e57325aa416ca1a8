/* Settings as text. Passwords are hidden except where the shell or a config file needs them. */
#pragma once

#include "config/node.h"
#include "config/pool.h"

/* KEY\0VALUE\0 for each value. A list or map also gives KEY.# and, as KEY.N, its values or names. */
void render_pairs(struct buffer *out, const struct node *node, const char *key);
void render_json(struct buffer *out, const struct node *node);
/* For people: a value alone, a list one item a line, a map as YAML. */
void render_text(struct buffer *out, const struct node *node);
/* One line of YAML that reads back as the same value, in block or flow context. */
const char *render_inline(const struct node *node);
