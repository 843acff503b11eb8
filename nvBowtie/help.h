#pragma once

void print_help(const char *program);
