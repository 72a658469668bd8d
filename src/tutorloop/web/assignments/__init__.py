"""Set work: dates, quizzes, marks, the gradebook and the inbox."""
