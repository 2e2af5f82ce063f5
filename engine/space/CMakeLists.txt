tutti_engine_library(space USES core SOURCES
    configuration_table.cpp enumerate.cpp space.cpp
    lanai/builtins.cpp lanai/expression_parser.cpp lanai/interpreter.cpp lanai/lexer.cpp lanai/object.cpp
    lanai/operators.cpp lanai/parser.cpp lanai/program.cpp lanai/resolver.cpp)
