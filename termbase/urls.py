app_name = "termbase"
urlpatterns: list = []
