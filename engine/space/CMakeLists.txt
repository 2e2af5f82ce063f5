tutti_engine_library(space USES core SOURCES
    configuration_table.cpp count.cpp editing.cpp enumerator.cpp interpretation.cpp search_table.cpp space.cpp
    space_csv.cpp survey.cpp
    compiler/assembler.cpp compiler/boxed_nodes.cpp compiler/graph.cpp compiler/loop_order.cpp compiler/machine.cpp
    compiler/memo.cpp compiler/model.cpp compiler/nest.cpp compiler/sampling.cpp compiler/solver.cpp compiler/terms.cpp
    compiler/walker.cpp
    lanai/builtins.cpp lanai/expression_parser.cpp lanai/interpreter.cpp lanai/lexer.cpp lanai/object.cpp
    lanai/operators.cpp lanai/parser.cpp lanai/program.cpp lanai/resolver.cpp)
