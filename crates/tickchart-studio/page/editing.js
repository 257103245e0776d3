// Changes the chart by gestures on its picture.
