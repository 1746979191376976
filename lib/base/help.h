/* The text of --help. */
#ifndef BASE_HELP_H
#define BASE_HELP_H

#include "base/buffer.h"
#include "base/options.h"

/* `options` are the command's own and the shared ones, each still holding its default. */
void help_describe(Buffer *out, const Command *command, const Option *options);

/* The one-letter form of an option, or 0. */
char help_letter(const Option *option);

#endif
