#pragma once
#include <stdio.h>

#include "nvBowtie/report/figures.h"

void write_json(FILE *to, const figures *f);
