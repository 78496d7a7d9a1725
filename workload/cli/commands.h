/* The commands. Each returns on success, and otherwise ends the program with a message. */
#ifndef RSABENCH_COMMANDS_H
#define RSABENCH_COMMANDS_H

#include "cli/options.h"

void command_list(const options *given);
void command_describe(const options *given);
void command_facts(const options *given);
void command_keygen(const options *given);
void command_export(const options *given);
void command_run(const options *given);
void command_reference(const options *given);
void command_serve(const options *given);
void command_turns(const options *given);
void command_workers(const options *given);
void command_apply(const options *given);

#endif
