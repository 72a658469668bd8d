"""Reads question banks: Moodle XML, GIFT, Canvas's QTI 1.2 and spreadsheets."""
