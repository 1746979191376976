/* Which columns of an imported table are samples, and what to call them. */
#ifndef IMPORT_ROLES_H
#define IMPORT_ROLES_H

#include "import/import.h"
#include "io/layout.h"

typedef enum { ROLE_VALUE, ROLE_ID, ROLE_ANNOTATION, ROLE_DROPPED } Role;

/* A role for each column, for the caller to free. `declared` is the number of annotation columns
 * after the first, or NOT_FOUND to judge by their names and by `rows`, the first of the table. */
Role *roles_assign(const Layout *layout, Lines rows, size_t declared, ImportRules rules);

/* Adds the names of the value columns. Paths of alignment files lose what they all share. */
void roles_name_values(const Layout *layout, const Role *roles, Names *names);

#endif
