+!quote(Parcel, Kilos)[source(Shop)] : limit(Most) & Kilos <= Most
  <- .send(Shop, tell, price(Parcel, 4 + Kilos)).

+!quote(Parcel, _)[source(Shop)]
  <- .send(Shop, tell, too_heavy(Parcel)).

+!collect(Parcel)[source(Shop)]
  <- ride(Parcel);
     .send(Shop, tell, delivered(Parcel)).
