struct Problem {
    int rows;
    float scale;
};
