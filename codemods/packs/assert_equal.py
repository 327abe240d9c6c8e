from bowler import Query

query = Query().select_method("assertEquals").rename("assertEqual")
